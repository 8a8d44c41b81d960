package account

// IsZone reports whether a user's time zone may have this name.
func IsZone(name string) bool {
	_, err := loadZone(name)
	return err == nil
}
