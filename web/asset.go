package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/static"
)

const assetRoute = static.Prefix + ":name"

func serveAsset(c echo.Context) error {
	asset, exact, ok := static.Find(c.Param("name"))
	if !ok {
		return echo.ErrNotFound
	}
	if exact {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	return c.Blob(http.StatusOK, asset.ContentType, asset.Content)
}
