# collect.sh FOLDER [PATTERN...]
#
# Ships the files in FOLDER that match each PATTERN. The pattern `auto` is every program and shared
# library that the build made, or else every static library, unless it installed something itself. Then
# it adds the shared libraries that those need and the shipped image lacks.
set -euo pipefail
shopt -s globstar nullglob
app=/opt/app
started=/opt/build-started
cd "$1"
shift

is_elf() { [[ -f $1 && $(head -c 4 "$1" | tr -d '\0') == $'\177ELF' ]]; }
is_library() { [[ ${1##*/} == *.so || ${1##*/} == *.so.[0-9]* ]]; }
# A program loads these by itself, usually from its own folder.
is_kernels() { [[ $1 == *.fatbin || $1 == *.cubin || $1 == *.ptx ]]; }

built_files() {
  local file
  while IFS= read -r -d '' file; do
    if is_elf "$file" || is_kernels "$file"; then printf '%s\0' "${file#./}"; fi
  done < <(find . \( -name CMakeFiles -o -name meson-private -o -path '*/release/build' -o -path '*/release/deps' \) \
    -prune -o ! -type d -cnewer "$started" \
    \( -perm -u=x -o -name '*.so' -o -name '*.so.*' -o -name '*.*bin' -o -name '*.ptx' \) -print0 | sort -z)
}

ship_library() {
  local real name=${2:-${1##*/}}
  real=$(realpath "$1")
  install -D -t "$app/lib" "$real"
  [[ ${real##*/} == "$name" ]] || ln -sf "${real##*/}" "$app/lib/$name"
}

ship_program() {
  local name=${1##*/}
  if [[ -e $app/bin/$name ]] && ! cmp -s "$1" "$app/bin/$name"; then
    name=$(realpath -s "$1" | cut -d / -f 3- | tr / -)
    echo "imagegen: two programs have one name, so $1 is shipped as $name."
  fi
  install -D "$1" "$app/bin/$name"
}

ship_matches() {
  local pattern=$1 file files
  local IFS=$'\n'
  files=($pattern)
  if [[ ${#files[@]} == 0 || ! -e ${files[0]} ]]; then
    echo "imagegen: error: the artifact '$pattern' matches nothing in $PWD. The build made:" >&2
    built_files | tr '\0' '\n' >&2
    exit 1
  fi
  for file in "${files[@]}"; do
    if [[ -d $file && $file == "$pattern" ]]; then
      mkdir -p "$app/share" && cp -aL --parents "$file" "$app/share"
    elif [[ -d $file ]]; then
      continue
    elif is_library "$file"; then
      ship_library "$file"
    elif [[ -x $file || $file == "$pattern" ]]; then
      ship_program "$file"
    else
      install -D -m 644 "$file" "$app/share/$file"
    fi
  done
}

ship_built_files() {
  local file
  while IFS= read -r -d '' file; do
    if is_library "$file"; then ship_library "$file"; else ship_program "$file"; fi
  done < <(built_files)
}

has_shipped() { [[ -n $(find "$app" -type f -cnewer "$started" -print -quit) ]]; }

ship_what_was_built() {
  ! has_shipped || return 0
  ship_built_files
  # Some projects have their programs written among their sources.
  if [[ $PWD == /build || $PWD == /build/* ]]; then (cd /src && ship_built_files); fi
  has_shipped || find . -name '*.a' -cnewer "$started" -exec install -D -m 644 -t "$app/lib" {} +
  # A program takes from a static library only what it calls, which may be none of the kernels.
  local with_kernels=(-cnewer "$started" -exec grep -qa nv_fatbin {} ';')
  [[ -n $(find "$app" -type f "${with_kernels[@]}" -print -quit) ]] ||
    find . -name '*.a' "${with_kernels[@]}" -exec install -D -m 644 -t "$app/lib" {} +
}

# Prints the name of each library that it ships for the file.
ship_libraries_of() {
  local name arrow path
  while read -r name arrow path _; do
    [[ $arrow == '=>' && ! -e $app/lib/$name ]] || continue
    # The host's driver brings these.
    [[ $name != libcuda.so* && $name != libnvidia-* && $name != libnvcuvid.* && $name != libnvoptix.* ]] || continue
    [[ $path != not ]] || path=$(find . /src ! -type d -name "$name" -print -quit)
    [[ -n $path && $path != /opt/venv/* && $path != "$app"/* ]] || continue
    if [[ $path == /build/* || $path == /src/* || $path == ./* ]] || ! grep -qxF "$name" /opt/shipped-libraries; then
      ship_library "$path" "$name"
      echo "$name"
    fi
  done < <(LD_LIBRARY_PATH=$app/lib:${LD_LIBRARY_PATH:-} ldd "$1" 2>/dev/null)
}

ship_needed_libraries() {
  local file
  for file in "${own_files[@]}"; do
    if is_elf "$file"; then ship_libraries_of "$file"; fi
  done
}

mkdir -p "$app"
for pattern in "$@"; do
  if [[ $pattern == auto ]]; then ship_what_was_built; else ship_matches "$pattern"; fi
done
own_files=("$app"/bin/* "$app"/lib/*.so*)
# A library that was found late can need others.
while added=$(ship_needed_libraries) && [[ -n $added ]]; do
  echo "imagegen: also shipping" $added
done
