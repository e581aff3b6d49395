#!/bin/sh
# under_oclgrind.sh GROUP LOCAL_BYTES TEST: runs a test on a simulated device with those limits.
# Oclgrind's findings leave the exit status alone, so its log must be empty.
if ! command -v oclgrind >/dev/null; then
    echo "skipped: Oclgrind is not installed"
    exit 77
fi
log=$(mktemp) || exit 1
trap 'rm -f "$log"' EXIT
oclgrind --data-races --uninitialized --check-api --max-errors 20 --log "$log" \
    --max-wgsize "$1" --local-mem-size "$2" "$3" || status=1
cat "$log"
[ ! -s "$log" ] && [ -z "$status" ]
