package webtest

import (
	"path/filepath"

	"github.com/musette/musette/internal/doctor"
	"github.com/musette/musette/web"
)

// wireStart gives the doctor an empty folder. Tests of its page replace that.
func (s *Site) wireStart(config *web.Config) {
	dir := s.t.TempDir()
	config.Installation = doctor.Installation{PublicURL: config.PublicURL, DataDir: dir, Secret: doctor.SecretKey{File: filepath.Join(dir, "secret.key")}}
}
