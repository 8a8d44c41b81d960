package store

import "context"

// Policy is what admins set for the whole server.
type Policy struct {
	// WriteOff and RawOff take those permissions from every grant.
	WriteOff, RawOff bool
	// DefaultQuota is the tool calls a day of a user without a quota of their own.
	DefaultQuota   int
	CallsPerMinute int
}

// policyColumns selects a Policy from "policy p", in the order of its fields.
const policyColumns = "p.write_off, p.raw_off, p.default_quota, p.calls_per_minute"

func (p *Policy) fields() []any {
	return []any{&p.WriteOff, &p.RawOff, &p.DefaultQuota, &p.CallsPerMinute}
}

// Policy returns the server's policy.
func (s *Store) Policy(ctx context.Context) (policy Policy, err error) {
	err = s.brief(ctx, "SELECT "+policyColumns+" FROM policy p").Row().Scan(policy.fields()...)
	return policy, err
}

// SetPolicy saves the server's policy.
func (s *Store) SetPolicy(ctx context.Context, p Policy) error {
	return s.write(ctx).Exec("UPDATE policy SET write_off = ?, raw_off = ?, default_quota = ?, calls_per_minute = ?",
		p.WriteOff, p.RawOff, p.DefaultQuota, p.CallsPerMinute).Error
}
