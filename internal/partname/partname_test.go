package partname

import (
	"cmp"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMakeEscapesAsHiveDoes(t *testing.T) {
	got := Make([]string{"a", "b=", "c"}, []string{"x:/%\x00\x7f", "} +,é", ""})
	assert.Equal(t, "a=x%3A%2F%25%00%7F/b%3D=} +,é/c=__HIVE_DEFAULT_PARTITION__", got)
}

func TestParseLeavesMalformedPartsAndEscapesAlone(t *testing.T) {
	keys, values := Parse("a=%zz%4/junk/b=/C=%3a%")
	assert.Equal(t, []string{"a", "C"}, keys)
	assert.Equal(t, []string{"%zz%4", ":%"}, values)
}

// checkName takes keys that are not empty. An empty value is the default partition, and shares its name.
func checkName(t *testing.T, keys, values, others []string) {
	stored := func(values []string) []string {
		return []string{cmp.Or(values[0], Default), cmp.Or(values[1], Default)}
	}
	name := Make(keys, values)
	require.Equal(t, stored(values), AppendValues(nil, name))
	gotKeys, gotValues := Parse(name)
	require.Equal(t, [][]string{keys, stored(values)}, [][]string{gotKeys, gotValues})
	require.Equal(t, slices.Equal(stored(values), stored(others)), name == Make(keys, others), "%q and %q", values, others)

	require.Equal(t, "/t/"+name, path.Join("/t", name), "it leads elsewhere")
	require.Equal(t, 1, strings.Count(name, "/"), name)
	require.False(t, strings.ContainsAny(name, "\x00\\:"), name)
}

func TestValuesSurviveTheirNameWhichStaysInTheTable(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 1)), []rune("%2F/=..a\x00 é")
	texts := func(least int) (texts []string) {
		for range 2 {
			runes := make([]rune, least+random.IntN(6))
			for i := range runes {
				runes[i] = alphabet[random.IntN(len(alphabet))]
			}
			texts = append(texts, string(runes))
		}
		return texts
	}
	for range 2000 {
		checkName(t, texts(1), texts(0), texts(0))
	}
}

func FuzzName(f *testing.F) {
	f.Add("p", "a/b", "", "a%2Fb", Default)
	f.Add("..", "../..", "x/p=y", "%", "\x00\xff")
	f.Fuzz(func(t *testing.T, key, a, b, otherA, otherB string) {
		checkName(t, []string{cmp.Or(key, "k"), "p"}, []string{a, b}, []string{otherA, otherB})

		// However a client spells a name, it means the same as the one that is made of it.
		keys, values := Parse(a)
		againKeys, againValues := Parse(Make(keys, values))
		require.Equal(t, [][]string{keys, values}, [][]string{againKeys, againValues})
	})
}
