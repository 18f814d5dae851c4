# Two each of game, parser and pragmatics. Games are routed by id, and any replica can stand in for another.
#   docker compose -f docker-compose.yml -f docker-compose.replicas.yml up --wait

x-replicas: &replicas
  LANGGAME_GAME_ADDRESS: game:50060,game-2:50060
  LANGGAME_PARSER_ADDRESS: parser:50060,parser-2:50060
  LANGGAME_PRAGMATICS_ADDRESS: pragmatics:50060,pragmatics-2:50060

services:
  web:
    environment: *replicas

  game:
    environment: *replicas

  game-2:
    extends: {file: docker-compose.yml, service: game}
    environment: *replicas
    ports: !override ["${LANGGAME_PUBLISH_GRPC:-127.0.0.1}:${LANGGAME_GRPC_PORT_2:-50055}:50051"]

  parser-2:
    extends: {file: docker-compose.yml, service: parser}
    build: !reset null

  pragmatics-2:
    extends: {file: docker-compose.yml, service: pragmatics}
