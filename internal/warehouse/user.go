package warehouse

import (
	"cmp"
	"context"
	"os"
	"os/user"

	"metastore/internal/config"
)

type userKey struct{}

// WithUser returns a context whose file work is done in a user's name, where the file system has users.
func WithUser(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, userKey{}, name)
}

// UserOf returns the name given to WithUser, or "".
func UserOf(ctx context.Context) string {
	name, _ := ctx.Value(userKey{}).(string)
	return name
}

// actingUser returns the caller, if the server is to act as one, and else the server's own user.
// In a container that may have no account, and is then "".
func actingUser(ctx context.Context, settings config.Values) string {
	if caller := UserOf(ctx); caller != "" && settings.On(config.ActAsCaller) {
		return caller
	}
	var own string
	if account, err := user.Current(); err == nil {
		own = account.Username
	}
	return cmp.Or(os.Getenv("HADOOP_USER_NAME"), own)
}
