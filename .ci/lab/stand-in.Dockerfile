# Debian with a real nvcc, shaped like NVIDIA's base, runtime and devel images.
# The context is one toolkit folder made by `toolkits`.
FROM imagegen-lab/os AS base
ARG CUDA_VERSION
ARG REQUIRE
ENV CUDA_VERSION=$CUDA_VERSION \
    NVIDIA_REQUIRE_CUDA=$REQUIRE \
    NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    PATH=/usr/local/cuda/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64:/usr/local/cuda/lib64
COPY targets/x86_64-linux/lib/libcudart[._]s[ot]* /usr/local/cuda/targets/x86_64-linux/lib/
RUN ln -s targets/x86_64-linux/lib /usr/local/cuda/lib64 \
 && mkdir /usr/local/cuda/compat && touch /usr/local/cuda/compat/libcuda.so.1

FROM base AS runtime
RUN printf '#!/bin/sh\necho "== CUDA =="\nexec "$@"\n' >/opt/banner.sh && chmod +x /opt/banner.sh
ENTRYPOINT ["/opt/banner.sh"]

FROM runtime AS devel
COPY --from=imagegen-lab/os-with-gcc / /
ARG GCC
RUN for tool in gcc g++; do ln -sf $tool-$GCC /usr/bin/$tool; done
COPY . /usr/local/cuda/
