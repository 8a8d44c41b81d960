package main

import "github.com/musette/musette/web"

func (a *app) wireOAuth(*web.Config) error { return nil }
