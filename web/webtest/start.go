package webtest

import "github.com/musette/musette/web"

func (s *Site) wireStart(*web.Config) {}
