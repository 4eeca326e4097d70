package secret

// Evident reports text that holds a secret whatever it is called, such as a private key or a URL with a password.
func Evident(text string) bool { return evident(text) }
