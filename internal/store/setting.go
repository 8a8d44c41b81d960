package store

import "context"

// Settings returns the server-wide settings that have been set, by name.
func (s *Store) Settings(ctx context.Context) (map[string]string, error) {
	var rows []struct{ Name, Value string }
	if err := s.read(ctx).Table("server_settings").Find(&rows).Error; err != nil {
		return nil, err
	}
	settings := make(map[string]string, len(rows))
	for _, row := range rows {
		settings[row.Name] = row.Value
	}
	return settings, nil
}

// SetSetting saves a server-wide setting.
func (s *Store) SetSetting(ctx context.Context, name, value string) error {
	return s.write(ctx).Exec(`INSERT INTO server_settings (name, value) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value).Error
}

// InitSetting saves a setting unless it has a value, and returns the value
// that it then has.
func (s *Store) InitSetting(ctx context.Context, name, value string) (string, error) {
	err := s.write(ctx).Raw(`INSERT INTO server_settings (name, value) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET value = server_settings.value RETURNING value`, name, value).Scan(&value).Error
	return value, err
}
