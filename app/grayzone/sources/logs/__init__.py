"""Finding conversations and responses in the logs of chat and eval tools."""
