# mend-build-files.sh FOLDER_ON_PATH
#
# Takes the author's own machine out of the build's copy of CMake's files and the makefiles.
set -eu
toolkit='s,/(usr/local|opt)/cuda(-[0-9.]+|/[0-9]+\.[0-9.]+)?([^-_[:alnum:]]|$),/usr/local/cuda\3,g'
compiler='s,(/usr/bin/)?\b(gcc|g\+\+)-[0-9]+(\.[0-9]+)*([^-/._[:alnum:]]|$),\2\4,g'
# A newer compiler has new warnings. nvcc's own flag of this name takes a value.
warnings='/-Werror +(all-|cross-|reorder|deprecated-|default-|ext-|missing-)/!s/-Werror([^-=]|$)/-Wno-error\1/g'

# `native` needs a GPU to ask. Without the lines that place the toolkit, CMake finds it on PATH.
find . -type f \( -name CMakeLists.txt -o -name '*.cmake' \) -exec sed -i -E -e "$toolkit" -e "$compiler" -e "$warnings" \
  -e 's/(CUDA_ARCHITECTURES\s+)"?native"?/\1OFF/' \
  -e '/^\s*set\s*\(\s*(CMAKE_CUDA_COMPILER|CUDA_TOOLKIT_ROOT_DIR|CUDAToolkit_ROOT)\s+"?([A-Z]:|\/).*\)\s*$/I{/\/usr\/local\/cuda/!d}' {} +
find . -type f \( -iname '*makefile*' -o -name '*.mk' \) -exec sed -i -E -e "$toolkit" -e "$compiler" -e "$warnings" {} +

# Some ask nvidia-smi which GPU to compile for. This one names the first target, and does not ship.
if grep -rqs --include='*[Mm]akefile*' --include='*.mk' --include='*.cmake' --include=CMakeLists.txt compute_cap .; then
  cat >"$1/nvidia-smi" <<'SCRIPT'
#!/bin/sh
case "$*" in
  *compute_cap*noheader* | *noheader*compute_cap*) ;;
  *compute_cap*) echo compute_cap ;;
  *) exit 1 ;;
esac
echo "$SM" | sed -E 's/^([0-9]+)([0-9]).*/\1.\2/'
SCRIPT
  chmod +x "$1/nvidia-smi"
fi
