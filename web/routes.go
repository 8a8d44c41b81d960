package web

import (
	"net/http"

	"github.com/musette/musette/internal/tools"
)

// routes, with the *_routes.go files, lists every route behind the gate that
// guards it. A new one must also be classified in access_test.go or beside it.
func (s *Server) routes() {
	to := s.gates()
	s.oauthRoutes(to)
	s.socialRoutes(to)
	s.startRoutes(to)
	s.healthDataRoutes(to)
	s.trainingRoutes(to)
	s.connectionRoutes(to)
	s.strengthRoutes(to)
	s.coachRoutes(to)
	s.exportRoutes(to)
	s.erasureRoutes(to)

	// Anyone.
	to.open.GET(healthPath, s.health)
	to.open.GET(readyPath, s.ready)
	to.open.GET(assetRoute, serveAsset)
	to.visitor.GET("/signin", s.signInPage)
	to.visitor.POST("/signin", s.signIn)
	to.visitor.POST("/signout", s.signOut)
	to.visitor.GET("/join/:token", s.joinPage)
	to.visitor.POST("/join/:token", s.join)

	// A signed-in user, on their own data.
	to.user.GET("/", s.overviewPage)
	to.user.GET("/coverage", s.coveragePage)

	to.user.GET("/imports", s.importsPage)
	to.user.POST("/imports", s.uploadFiles, s.allowUpload(s.uploadFormBytes()))
	to.user.GET("/imports/:id", s.importPage)

	to.user.GET("/activities", s.activitiesPage)
	to.user.GET("/activities/:id", s.activityPage)
	to.user.GET("/activities/:id/edit", s.editActivityPage)
	to.user.POST("/activities/:id/name", s.renameActivity)
	to.user.POST("/activities/:id/sport", s.setActivitySport)
	to.user.POST("/activities/:id/split", s.splitActivity)
	to.user.POST("/activities/:id/separate", s.separateRecording)
	to.user.POST("/activities/:id/join", s.joinActivities)
	to.user.GET("/activities/:id/delete", s.confirmDeleteActivity)
	to.user.POST("/activities/:id/delete", s.deleteActivity)

	to.user.GET("/keys", s.keysPage)
	to.user.POST("/keys", s.createKey)
	to.user.GET("/keys/:id", s.keyPage)
	to.user.GET("/keys/:id/revoke", s.confirmRevokeKey)
	to.user.POST("/keys/:id/revoke", s.revokeKey)
	to.user.GET("/usage", s.usagePage)

	to.user.GET("/settings", s.settingsPage)
	to.user.POST("/settings", s.saveSettings)
	to.user.POST("/settings/password", s.changePassword)
	to.user.GET("/settings/sign-ins/:id/end", s.confirmEndSignIn)
	to.user.POST("/settings/sign-ins/:id/end", s.endSignIn)
	to.user.GET("/settings/sign-ins/end", s.confirmEndOtherSignIns)
	to.user.POST("/settings/sign-ins/end", s.endOtherSignIns)

	// An admin.
	to.admin.GET("/admin", s.membersPage)
	to.admin.GET("/admin/users/:id", s.onMember(s.memberPage))
	to.admin.POST("/admin/users/:id/quota", s.onMember(s.setQuota))
	to.admin.POST("/admin/users/:id/reset", s.ownerOnly(s.onMember(s.makeResetLink)))
	to.admin.GET("/admin/users/:id/promote", s.onMember(s.confirmPromote))
	to.admin.POST("/admin/users/:id/promote", s.ownerOnly(s.onMember(s.promote)))
	to.admin.GET("/admin/users/:id/demote", s.onMember(s.confirmDemote))
	to.admin.POST("/admin/users/:id/demote", s.onMember(s.demote))
	to.admin.GET("/admin/users/:id/disable", s.onMember(s.confirmDisable))
	to.admin.POST("/admin/users/:id/disable", s.onMember(s.disable))
	to.admin.POST("/admin/users/:id/enable", s.onMember(s.enable))
	to.admin.GET("/admin/users/:id/remove", s.onMember(s.confirmRemoveUser))
	to.admin.POST("/admin/users/:id/remove", s.onMember(s.removeUser))

	to.admin.GET("/admin/invitations", s.invitationsPage)
	to.admin.POST("/admin/invitations", s.invite, allowBody(maxInvitationBytes))
	to.admin.GET("/admin/invitations/:id/revoke", s.confirmRevokeInvitation)
	to.admin.POST("/admin/invitations/:id/revoke", s.revokeInvitation)

	to.admin.GET("/admin/allowlist", s.allowlistPage)
	to.admin.POST("/admin/allowlist", s.allow)
	to.admin.GET("/admin/allowlist/:id/remove", s.confirmDisallow)
	to.admin.POST("/admin/allowlist/:id/remove", s.disallow)

	to.admin.GET("/admin/server", s.policyPage)
	to.admin.POST("/admin/server", s.savePolicy)

	// The holder of a key.
	to.key.POST("/mcp", s.serveMCP, s.checkOrigin, allowBody(tools.MaxBody))
	to.key.GET("/mcp", s.serveMCP, s.checkOrigin)
	to.key.Add(http.MethodDelete, "/mcp", s.serveMCP, s.checkOrigin)
	to.key.POST(importAPIPath, s.postImport, s.allowUpload(s.uploadBodyBytes()))
	to.key.GET(importAPIPath+"/:id", s.getImport)
}
