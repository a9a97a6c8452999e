"""What a Vulkan shader needs: legal exits, pointers and accesses, and cures for drivers' faults."""
