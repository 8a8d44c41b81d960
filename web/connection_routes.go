package web

import (
	"net/http"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/download"
)

func (s *Server) connectionRoutes(to gates) {
	to.user.GET("/connections", s.connectionsPage)
	to.user.GET("/connections/:provider", s.onAccount(s.accountPage))
	to.user.POST("/connections/:provider", s.onAccount(s.signInAtVendor), allowBody(maxSignInBytes))
	to.user.POST("/connections/:provider/cancel", s.onAccount(s.cancelSignIn))
	to.user.POST("/connections/:provider/sync", s.onAccount(s.syncNow))
	to.user.POST("/connections/:provider/reread", s.onAccount(s.readAgain))
	to.user.POST("/connections/:provider/options", s.onAccount(s.saveOptions))
	to.user.GET("/connections/:provider/disconnect", s.onAccount(s.confirmDisconnect))
	to.user.POST("/connections/:provider/disconnect", s.onAccount(s.disconnect))
	to.user.GET("/connections/:provider/erase", s.onAccount(s.confirmErase))
	to.user.POST("/connections/:provider/erase", s.onAccount(s.erase))

	to.visitor.GET("/connections/:provider/callback", s.vendorCallback, hideAddress)
	to.open.Add(http.MethodHead, "/connections/:provider/callback", s.probeCallback)
	for _, method := range []string{http.MethodHead, http.MethodGet, http.MethodPost} {
		to.open.Add(method, connection.HookPath+":token", s.hook)
	}
	to.open.GET(download.Path+":token", s.download, hideAddress)

	to.admin.GET("/admin/connections", s.appsPage)
	to.admin.GET("/admin/connections/:provider", s.appPage)
	to.admin.POST("/admin/connections/:provider", s.saveApp)
	to.admin.POST("/admin/connections/:provider/check", s.checkApp)
}
