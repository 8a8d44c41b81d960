package web

import "github.com/labstack/echo/v4"

// routes lists every route behind the gate that guards it. A new one must also
// be classified in access_test.go.
func (s *Server) routes() {
	to := s.gates()

	// Anyone.
	to.open.GET(healthPath, s.health)
	to.open.GET(assetRoute, serveAsset)
	to.visitor.GET("/signin", s.signInPage)
	to.visitor.POST("/signin", s.signIn)
	to.visitor.POST("/signout", s.signOut)
	to.visitor.GET("/join/:token", s.joinPage)
	to.visitor.POST("/join/:token", s.join)

	// A signed-in user, on their own data.
	to.user.GET("/", func(c echo.Context) error { return redirect(c, "/keys") })
	to.user.GET("/settings", s.settingsPage)
	to.user.POST("/settings", s.saveSettings)
	to.user.POST("/settings/password", s.changePassword)
	to.user.GET("/settings/signins/:id/end", s.confirmEndSignIn)
	to.user.POST("/settings/signins/:id/end", s.endSignIn)
	to.user.GET("/settings/signins/end", s.confirmEndOtherSignIns)
	to.user.POST("/settings/signins/end", s.endOtherSignIns)
}
