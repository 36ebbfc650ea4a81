"""What touches the user's machine: their files, their temporary folder and their terminal."""
