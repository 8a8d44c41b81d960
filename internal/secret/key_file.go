package secret

import (
	"errors"
	"os"
	"strings"
)

// KeyFile is the name of the generated secret key inside the data folder.
const KeyFile = "secret.key"

// ReadKeyFile returns the key without the space around it.
func ReadKeyFile(path string) (string, error) {
	content, err := os.ReadFile(path)
	return strings.TrimSpace(string(content)), err
}

// WriteKeyFile leaves either the whole file or what was there, even if the power fails.
func WriteKeyFile(path, key string) error {
	file, err := os.OpenFile(path+".new", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(key + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
