package main

import (
	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/web"
)

func accountOptions() ([]account.Option, error) { return nil, nil }

func (a *app) wireSocial(*web.Config) error { return nil }
