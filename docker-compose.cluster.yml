# Redis Cluster as the store: three primaries with two replicas each. A turn is acknowledged once a replica
# has it too, so play goes on while any one node is down.
#   docker compose -f docker-compose.yml -f docker-compose.cluster.yml up --wait

x-node: &node
  image: ${LANGGAME_IMAGE:-langgame}-redis
  pull_policy: never
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}
  command: >-
    --cluster-enabled yes --cluster-node-timeout 5000
    --cluster-allow-replica-migration no --repl-diskless-sync-delay 0
  environment:
    CLUSTER_NODES: node-1 node-2 node-3 node-4 node-5 node-6 node-7 node-8 node-9

# Nodes remember each other by address, so each keeps its own: otherwise a replica that comes back can be left
# following an address that is no longer its primary's.
networks:
  default:
    ipam:
      config:
        - {subnet: "${LANGGAME_NETWORK:-10.213.77}.0/24", ip_range: "${LANGGAME_NETWORK:-10.213.77}.128/25", gateway: "${LANGGAME_NETWORK:-10.213.77}.1"}

# Every node answers to the name in LANGGAME_REDIS, so a service can start while any of them is down.
services:
  redis:
    <<: *node
    hostname: node-1
    volumes: [node-1:/store]
    networks: {default: {aliases: [node-1], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.11"}}
  node-2:
    <<: *node
    volumes: [node-2:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.12"}}
  node-3:
    <<: *node
    volumes: [node-3:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.13"}}
  node-4:
    <<: *node
    volumes: [node-4:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.14"}}
  node-5:
    <<: *node
    volumes: [node-5:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.15"}}
  node-6:
    <<: *node
    volumes: [node-6:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.16"}}
  node-7:
    <<: *node
    volumes: [node-7:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.17"}}
  node-8:
    <<: *node
    volumes: [node-8:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.18"}}
  node-9:
    <<: *node
    volumes: [node-9:/store, data:/langgame]
    networks: {default: {aliases: [redis], ipv4_address: "${LANGGAME_NETWORK:-10.213.77}.19"}}

volumes: {node-1: {}, node-2: {}, node-3: {}, node-4: {}, node-5: {}, node-6: {}, node-7: {}, node-8: {}, node-9: {}}
