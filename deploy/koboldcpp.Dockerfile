# KoboldCpp's release binary, which carries its CUDA libraries. Nothing is fetched when the container starts.
FROM ubuntu:24.04
ARG VERSION=1.115.1
ADD --chmod=755 https://github.com/LostRuins/koboldcpp/releases/download/v${VERSION}/koboldcpp-linux-x64 \
    /usr/local/bin/koboldcpp
RUN useradd --uid 10001 --create-home koboldcpp && mkdir /admin /models
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001
WORKDIR /home/koboldcpp
ENTRYPOINT ["koboldcpp"]
