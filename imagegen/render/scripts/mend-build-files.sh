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
