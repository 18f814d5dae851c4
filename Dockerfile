# The target `redis` is a durable Redis with a generated password. The last one, `langgame`, runs any service.
ARG PYTHON_IMAGE=python:3.11-slim-bookworm
ARG REDIS_IMAGE=redis:7.4-bookworm

FROM ${REDIS_IMAGE} AS redis
COPY deploy/redis-start deploy/redis-ready /usr/local/bin/
RUN install -d -o 10001 -g 10001 -m 700 /store /langgame
USER 10001:10001
HEALTHCHECK --interval=5s --timeout=60s --start-period=10m CMD ["redis-ready"]
ENTRYPOINT ["redis-start"]

FROM ${PYTHON_IMAGE} AS libraries
# Any text here adds the libraries of the learner `semantic`.
ARG SEMANTIC=
COPY pyproject.toml constraints.txt /source/
RUN cd /source && python3 -m venv /opt/langgame \
 && python3 -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; print(*project['dependencies'], *project['optional-dependencies']['semantic'] * bool('$SEMANTIC'), sep='\n')" >needs.txt \
 && /opt/langgame/bin/pip install --quiet --no-cache-dir --only-binary :all: --constraint constraints.txt --requirement needs.txt

FROM ${PYTHON_IMAGE} AS package
COPY . /source
RUN python3 -m venv /tmp/builder \
 && /tmp/builder/bin/pip wheel --quiet --no-cache-dir --no-deps --wheel-dir /package /source \
 && cp /source/deploy/service-ready /package

FROM ${PYTHON_IMAGE} AS langgame
COPY --from=libraries /opt/langgame /opt/langgame
ENV PATH=/opt/langgame/bin:$PATH HOME=/home/langgame NUMBA_CACHE_DIR=/home/langgame/compiled \
    LANGGAME_DATA=/langgame LANGGAME_HOST=0.0.0.0 LANGGAME_METRICS_PORT=9100
COPY --from=package /package /package
# One start and one small training compile the inner loops, so that no container has to.
RUN pip install --quiet --no-cache-dir --no-deps /package/*.whl && mv /package/service-ready /usr/local/bin \
 && useradd --uid 10001 --create-home langgame && install -d -o 10001 -g 10001 -m 700 /langgame /learners /home/langgame/.cache \
 && echo "compile this" >/tmp/first.txt && langgame categories train /tmp/first.txt --model coarse -o /tmp/first.npz \
 && { LANGGAME_COMPILE_FIRST=1 langgame serve --host 127.0.0.1 --data /tmp/first 2>/tmp/first.log & } \
 && until grep -q "is ready" /tmp/first.log; do kill -0 $! || { cat /tmp/first.log; exit 1; }; sleep 1; done \
 && kill $! && wait && rm -r /tmp/first /tmp/first.* && chown -R langgame: /home/langgame
USER 10001:10001
WORKDIR /home/langgame
EXPOSE 8000 50051 50052
HEALTHCHECK --interval=5s --timeout=10s --start-period=5m CMD ["service-ready"]
ENTRYPOINT ["langgame"]
CMD ["serve"]
