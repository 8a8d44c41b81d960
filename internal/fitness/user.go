package fitness

// UserID identifies a user. Ids are never reused.
type UserID int64
