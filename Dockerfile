FROM python:3.11-slim

RUN useradd --create-home --uid 10001 factorscreen \
    && install --directory --owner factorscreen --mode 700 /data
RUN --mount=target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt /source

USER 10001
ENV FACTORSCREEN_DATA_DIR=/data NUMBA_CACHE_DIR=/home/factorscreen/numba
# Compile the numba kernels now. On another model of CPU they are compiled again at the start.
RUN python -c "import factorscreen.server.preload"

EXPOSE 8000
ENTRYPOINT ["factorscreen"]
CMD ["serve", "--host", "0.0.0.0"]
