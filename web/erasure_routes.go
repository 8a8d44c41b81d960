package web

// removedPath is the one page of a removed member, besides export and deletion.
const removedPath = "/removed"

func (s *Server) erasureRoutes(to gates) {
	to.member.GET(removedPath, s.removedPage)
	to.member.GET("/settings/delete", s.deleteAccountPage)
	to.member.POST("/settings/delete", s.ownerOnly(s.deleteAccount))

	to.admin.POST("/admin/users/:id/readmit", s.onMember(s.readmit))
	to.admin.GET("/admin/users/:id/delete", s.onMember(s.confirmDeleteMember))
	to.admin.POST("/admin/users/:id/delete", s.ownerOnly(s.onMember(s.deleteMember)))
	to.admin.GET("/admin/status", s.statusPage)
	to.admin.GET("/admin/log", s.actionsPage)
}
