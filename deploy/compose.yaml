# Settings come from a .env file beside this one: see docs/hosting.md.
name: hearthtale

x-confined: &confined
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  bot:
    <<: *confined
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Docker itself restarts a container within seconds.
    entrypoint: [python, /opt/paced_start.py]
    restart: unless-stopped
    env_file: .env
    environment:
      DISCORD_TOKEN: ${DISCORD_TOKEN:?Set it in deploy/.env}
      HEARTHTALE_SERVER_URL: http://koboldcpp:5001
      HEARTHTALE_SAME_MACHINE: "true"
      HEARTHTALE_DATA_DIR: /data
    read_only: true
    tmpfs: [/tmp]
    volumes: [data:/data]
    networks: [default, narrator]

  koboldcpp:
    <<: *confined
    build:
      context: .
      dockerfile: koboldcpp.Dockerfile
    restart: unless-stopped
    # The file keeps its name, which is the one that players see and that the prompt format is guessed from.
    entrypoint: [koboldcpp, --model, &model "/models/${MODEL_FILE}"]
    command: >-
      --usecuda --gpulayers -1 --contextsize 8192 --noswa
      --admin --admindir /admin --quiet --skiplauncher --host 0.0.0.0 --port 5001
    environment:
      KCPP_PASSWORD: &password ${HEARTHTALE_API_KEY:?Set it to a long random password in deploy/.env}
      KCPP_ADMINPASSWORD: *password
    volumes:
      - type: bind
        source: ${MODEL_FILE:?Set it to the path of a GGUF file in deploy/.env}
        target: *model
        read_only: true
    networks: [narrator]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

networks:
  # No route out, and no port published.
  narrator:
    internal: true

volumes:
  data:
