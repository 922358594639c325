"""What is known about toolkits, drivers, GPUs, images and frameworks."""
