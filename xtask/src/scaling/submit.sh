#!/bin/bash
# Submits every script, and then the one that writes the report. Any arguments go to sbatch, such as --account=NAME.
# Run it again to go on after a time limit.
set -euo pipefail
cd "$(dirname "$0")"

after=afterany
for name in NAMES; do
    job=$(sbatch --parsable "$@" "$name.sbatch")
    after+=":${job%%;*}"
done
sbatch --dependency="$after" "$@" report.sbatch
