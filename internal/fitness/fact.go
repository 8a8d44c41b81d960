package fitness

// Topic is what a Fact is about. The values are stored.
type Topic string

// The topics.
const (
	// TopicDevice has a model as Name, and its firmware or battery as Text.
	TopicDevice Topic = "device"
	// TopicRecord has what was achieved as Name, such as "Fastest 5 km run".
	TopicRecord Topic = "record"
	// TopicTrainingStatus has the vendor's word for the day as Text, such as "productive".
	TopicTrainingStatus Topic = "training_status"
)

// Fact is a vendor's own statement, which is shown as it is and never merged.
// It holds no serial number and no person's name.
type Fact struct {
	// Provider is set by the store.
	Provider string
	Topic    Topic
	Day      Date
	Name     string
	Text     string
	Value    *float64
	// Unit is that of Value: "s", "m", "W", "steps", "days", or empty.
	Unit string
}

// Document is what a vendor said of one thing, kept in the provider's own JSON.
type Document struct {
	ID      string
	Day     Date
	Content []byte
}

// The first and last day of a range that leaves nothing out.
const (
	FirstDate Date = -1 << 20
	LastDate  Date = 1 << 20
)
