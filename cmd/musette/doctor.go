package main

import "github.com/musette/musette/web"

func (a *app) wireStart(*web.Config) error { return nil }
