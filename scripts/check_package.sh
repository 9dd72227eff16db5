#!/usr/bin/env bash
# Install docflow into a new virtual environment and use it from an empty folder.
# With no argument it builds the wheel and installs that. Or name a source: git+file:///a/clone
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
server=
clean_up() {
    if [[ $server ]] && kill "$server"; then wait "$server"; fi
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'echo "The package check failed at line $LINENO." >&2' ERR

pip=("$root/.venv/bin/python" -m pip --quiet --disable-pip-version-check)
"$root/.venv/bin/python" -m venv --without-pip "$scratch/venv"
if (($# == 0)); then
    "${pip[@]}" wheel --no-deps --wheel-dir "$scratch" "$root"
    set -- "$scratch"/docflow-*.whl
fi
# The pins choose versions only. What is installed is what the package itself asks for.
"${pip[@]}" --python "$scratch/venv" install --constraint "$root/requirements.txt" "$1"

mkdir "$scratch/empty"
cd "$scratch/empty"
unset PYTHONPATH DATABASE_URL "${!DOCFLOW_@}"
export PATH="$scratch/venv/bin:$PATH" XDG_DATA_HOME=$scratch/data XDG_CACHE_HOME=$scratch/cache
export no_proxy=127.0.0.1
sample=$(echo "$scratch"/venv/lib/*/site-packages/docflow/sample.pdf)

docflow --version
docflow models list >/dev/null
docflow process "$sample" --out results --outputs pdfa,text,tables,forms,blocks,markdown,chunks
grep --quiet --ignore-case invoice results/sample/text.txt
docflow process "$sample" --out post --outputs signatures,invoices,documents
grep --quiet '"total"' post/sample/invoices.json
test -s post/sample/document-1.pdf
printf 'From: post@example.org\nSubject: Chairs\n\nSeven garden chairs\n' >mail.eml
printf '{\\rtf1 Seven garden chairs}' >letter.rtf
docflow process mail.eml letter.rtf --out results
for name in mail letter; do
    grep --quiet 'Seven garden chairs' "results/$name/text.txt"
done

DOCFLOW_BIND=127.0.0.1:0 DOCFLOW_WORKERS=1 docflow serve >welcome &
server=$!
for _ in {1..120}; do
    if grep --quiet --no-messages curl welcome; then break; fi
    sleep 0.5
done
url=$(sed -n 's|^docflow is at \([^ ]*\)/ .*|\1|p' welcome)
token=$(sed -n 's/^ *API token: *//p' welcome)
call=(curl --silent --show-error --fail --max-time 90 --header "Authorization: Bearer $token")
"${call[@]}" --form "file=@$sample" "$url/api/v1/jobs/?wait=60" >job.json
grep --quiet '"status":"done"' job.json

"${call[@]}" "$url/admin/login/" "$url/api/v1/docs/" >pages.html
grep --quiet dashboard.css pages.html
for file in $(grep --only-matching '/static/[^"]*' pages.html); do
    "${call[@]}" "$url$file" >/dev/null
done
echo "The package works."
