package coach

// ReadingConfig is what the snapshot and the daily audit need besides Config.
type ReadingConfig struct{}

// startReading gives the queue their jobs.
func (s *Service) startReading() {}
