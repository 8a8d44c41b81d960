package web

// Routes lists what the router has, each as "METHOD /pattern".
func (s *Server) Routes() (routes []string) {
	for _, route := range s.echo.Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	return routes
}
