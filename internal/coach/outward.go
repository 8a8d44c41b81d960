package coach

// OutwardConfig is what pushes, feeds, weather and research need besides Config.
type OutwardConfig struct{}

// startOutward gives the queue their jobs, and adds their hooks.
func (s *Service) startOutward() {}
