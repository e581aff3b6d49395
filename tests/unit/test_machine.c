/* Memory limits of control groups. It runs in the folder of its sample files. */
#include "base/machine.h"
#include "support/support.h"

static void the_least_limit_up_the_tree_holds(void **state)
{
    (void)state;
    assert_int_equal(control_group_limit("cgroup", "cgroup/version-2"), 8 * GIB);
    assert_int_equal(control_group_limit("cgroup", "cgroup/version-1"), GIB);
    assert_int_equal(control_group_limit("nowhere", "cgroup/version-2"), UINT64_MAX);
    assert_int_equal(control_group_limit("cgroup", "nothing"), UINT64_MAX);
    assert_int_equal(ssjoin_default_max_memory(), machine_memory() / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_least_limit_up_the_tree_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
