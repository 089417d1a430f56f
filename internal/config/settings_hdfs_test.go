package config

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUmaskIsOctalOrInLetters(t *testing.T) {
	require.Equal(t, fs.FileMode(0o755), Values{}.DirMode())
	for mask, want := range map[string]fs.FileMode{"0": 0o777, "0027": 0o750, "u=rwx,g=rx,o=": 0o750, "a+rwx, o-w": 0o775} {
		values, err := Values{}.With(Umask, mask)
		require.NoError(t, err)
		require.Equal(t, want, values.DirMode(), mask)
	}
	for _, mask := range []string{"", "18", "7777", "rwx", "u=rwx,"} {
		_, err := Values{}.With(Umask, mask)
		require.ErrorContains(t, err, "expected a mask", mask)
	}
}
