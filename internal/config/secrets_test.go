package config

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPasswordsInsideValuesAreHidden(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://ann:se/c@r?et@host:5432/db":         "postgres://ann:***@host:5432/db",
		"s3a://KEY:se/cret@bucket/w":                    "s3a://KEY:***@bucket/w",
		"jdbc:mysql://host:3306/db?a=b&Password=se&c@r": "jdbc:mysql://host:3306/db?a=b&Password=***",
		"postgres://ann:a@host/db?sslpassword=b":        "postgres://ann:***@host/db?sslpassword=***",
		"jdbc:sqlserver://host;password={se;cret}":      "jdbc:sqlserver://host;password=***",
		"jdbc:oracle:thin:ann/secret@host:1521":         "jdbc:***@host:1521",
		"ann:secret@tcp(host)/db":                       "ann:***@tcp(host)/db",
		"host=h password = 'se cret'":                   "host=h password =***",

		"postgres://ann@host:5432/db":                    "",
		"jdbc:postgresql://host:5432/db?user=ann@server": "",
		"abfss://files@account.example/w":                "",
		"ann@EXAMPLE.COM,bob@EXAMPLE.COM":                "",
	} {
		assert.Equal(t, cmp.Or(want, text), hidePasswords(text))
	}
}
