"""Docker, Podman and registries."""
