"""Tables made from the SPIR-V grammar."""
