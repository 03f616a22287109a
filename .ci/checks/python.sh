# The benchmarks and checks that are written in Python.
source "$(dirname "$0")/../common.sh"

python3 -m venv "$SCRATCH/tools"
"$SCRATCH/tools/bin/pip" install -q -r .ci/requirements.txt
"$SCRATCH/tools/bin/ruff" check -q --no-cache $(git ls-files '*.py')
# Some folders have a `main.py` each.
for folder in $(git ls-files '*.py' | xargs dirname | sort -u); do
    "$SCRATCH/tools/bin/mypy" --strict --cache-dir "$SCRATCH/mypy" "$folder"/*.py
done
