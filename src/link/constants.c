/* Written by bench/fit_link.py. */
#include "link/weigh.h"

const struct link_constants fitted_constants = {
    .rank = {-5.21, 9.05, -4.34, 1.09, 3.34, -2.88, 1.56, -2.21},
    .partner = {0.52, 0.28, 1.26, 0.51, 0.60, -3.63, -1.81, 0.80, 4.48, -0.23, 0.97},
    .duplicate = {-0.94, 1.86, 6.61, -2.16, -2.90, -3.78, -4.08, 0.46},
};
