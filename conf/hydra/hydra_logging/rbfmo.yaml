# Only the tuner's messages: each job of a sweep prints its own line.
version: 1
disable_existing_loggers: false
handlers:
  console: {class: logging.StreamHandler, stream: "ext://sys.stdout"}
loggers:
  surrogate: {level: INFO, handlers: [console], propagate: false}
root: {level: WARNING, handlers: [console]}
