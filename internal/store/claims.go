package store

import "time"

// Claim is a move or delete that is not finished. Its holder does the work until the lease ends.
// Times are milliseconds on the database's clock, as those of the servers may differ.
type Claim struct {
	Token      string `gorm:"primaryKey"`
	Holder     string
	LeaseUntil int64
	Made       int64
	IsMove     bool
	// Subject and Target name whose readers may have to wait.
	Subject, Target string
	Body            []byte

	// Lease is how much longer it was its holder's when it was read, and Age how old it was.
	Lease, Age time.Duration `gorm:"-"`
}

// TableName implements GORM's Tabler.
func (Claim) TableName() string { return "ms_claims" }

// claims reads body, which is that column or NULL.
func (r *Reader) claims(body string, condition query) (claims []Claim, _ error) {
	var c Claim
	var now int64
	q := sqlf("SELECT token, holder, lease_until, made, is_move, subject, target, " + body + ", " + r.dialect.now + " FROM ms_claims WHERE").join(condition)
	err := r.scan(q, func() error {
		c.Lease, c.Age = time.Duration(c.LeaseUntil-now)*time.Millisecond, time.Duration(now-c.Made)*time.Millisecond
		claims = append(claims, c)
		return nil
	}, &c.Token, &c.Holder, &c.LeaseUntil, &c.Made, &c.IsMove, &c.Subject, &c.Target, &c.Body, &now)
	return claims, err
}

// Claim returns the claim with this token, or the zero value.
func (r *Reader) Claim(token string) (Claim, error) {
	return first(r.claims("body", sqlf("token = ?", token)))
}

// AllClaims returns the claims that somebody works on and those that wait for another attempt.
func (r *Reader) AllClaims() ([]Claim, error) { return r.claims("body", always) }

// ClaimOutlines is AllClaims without the bodies, which can be large.
func (r *Reader) ClaimOutlines() ([]Claim, error) { return r.claims("NULL", always) }

// ClaimsOn is ClaimOutlines for those with one of these subjects or targets.
func (r *Reader) ClaimsOn(subjects ...string) ([]Claim, error) {
	if subjects = storable(subjects); len(subjects) == 0 {
		return nil, nil
	}
	return r.claims("NULL", among("subject", subjects...).then("OR").join(among("target", subjects...)))
}

// ClaimsYoungerThan is ClaimOutlines for the latest.
func (r *Reader) ClaimsYoungerThan(age time.Duration) ([]Claim, error) {
	return r.claims("NULL", sqlf("made > "+r.dialect.now+" - ?", age.Milliseconds()))
}

// AddClaim records a claim, made now.
func (tx *Tx) AddClaim(c Claim) error {
	now := tx.dialect.now
	return tx.exec(sqlf("INSERT INTO ms_claims (token, holder, lease_until, made, is_move, subject, target, body) VALUES (?, ?, "+now+" + ?, "+now+", ?, ?, ?, ?)",
		c.Token, c.Holder, c.Lease.Milliseconds(), c.IsMove, c.Subject, c.Target, c.Body))
}

// TakeClaim gives an expired claim a new holder and lease. It reports false if someone else was first.
func (tx *Tx) TakeClaim(token, holder string, lease time.Duration) (bool, error) {
	now := tx.dialect.now
	return tx.changesARow(sqlf("UPDATE ms_claims SET holder = ?, lease_until = "+now+" + ? WHERE token = ? AND lease_until <= "+now, holder, lease.Milliseconds(), token))
}

// SetLease makes a claim's lease end so long from now. It reports false if the claim is gone or has another holder.
func (tx *Tx) SetLease(token, holder string, lease time.Duration) (bool, error) {
	return tx.changesARow(sqlf("UPDATE ms_claims SET lease_until = "+tx.dialect.now+" + ? WHERE token = ? AND holder = ?", lease.Milliseconds(), token, holder))
}

// DeleteClaim removes a claim. It reports false if the claim is gone or has another holder.
func (tx *Tx) DeleteClaim(token, holder string) (bool, error) {
	return tx.changesARow(deleteClaim(token, holder))
}

// ReleaseClaim is DeleteClaim without the round trip for its report.
func (tx *Tx) ReleaseClaim(token, holder string) error { return tx.exec(deleteClaim(token, holder)) }

func deleteClaim(token, holder string) query {
	return sqlf("DELETE FROM ms_claims WHERE token = ? AND holder = ?", token, holder)
}

// CountMoves adds to the number of unfinished moves that make a table Moving.
func (tx *Tx) CountMoves(tableID int64, change int) error {
	return tx.exec(sqlf("UPDATE ms_tables SET moves = moves + ?, stamp = ? WHERE id = ?", change, tx.restamp(tableID), tableID))
}
