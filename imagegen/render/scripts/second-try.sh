# second-try.sh COMMAND...
#
# Runs a build that has failed once more, with compilers that accept what older ones did.
set -eu
echo "imagegen: trying once more, with one job and a more lenient compiler." >&2
folder=$(mktemp -d)

# Older standard headers brought these along.
cat >"$folder/usual.h" <<'HEADER'
#if __cplusplus >= 201103L
#include <cfloat>
#include <climits>
#include <cstdint>
#include <limits>
#endif
HEADER

# Older linkers took libraries in any order, and also those that the named ones need.
flags="-fpermissive -include $folder/usual.h -Wl,--no-as-needed,--copy-dt-needed-entries"
for name in g++ c++; do
  real=$(command -v $name)
  # nvcc hands its host compiler code that has the header in it already.
  cat >"$folder/$name" <<SCRIPT
#!/bin/sh
case "\$*" in *.cudafe1.*) exec $real "\$@" ;; esac
exec $real $flags "\$@"
SCRIPT
  chmod +x "$folder/$name"
done
export NVCC_PREPEND_FLAGS="-Xcompiler -fpermissive -include $folder/usual.h ${NVCC_PREPEND_FLAGS-}"
# A distribution's own toolkit lies where every compiler looks.
export CPATH="${CPATH:+$CPATH:}/usr/local/cuda/include"
export LIBRARY_PATH="${LIBRARY_PATH:+$LIBRARY_PATH:}/usr/local/cuda/lib64"
PATH=$folder:$PATH exec "$@"
