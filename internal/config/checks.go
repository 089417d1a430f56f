package config

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func expect(ok bool, what string) error {
	if ok {
		return nil
	}
	return errors.New("expected " + what)
}

func notEmpty(value string) error { return expect(value != "", "some text") }

func isBoolean(value string) error {
	return expect(strings.EqualFold(value, "true") || strings.EqualFold(value, "false"), "true or false")
}

func isPort(value string) error {
	_, err := strconv.ParseUint(value, 10, 16)
	return expect(err == nil, "a port number")
}

var duration = regexp.MustCompile(`(?i)^\s*(\d+)\s*(ns|us|ms|[smhd]|(?:nsec|usec|msec|sec|min|hour|day)[a-z]*)?\s*$`)

// units holds the beginnings of their names, each before any that begins it. A bare number is seconds.
var units = []struct {
	prefix string
	length time.Duration
}{{"ns", time.Nanosecond}, {"us", time.Microsecond}, {"ms", time.Millisecond}, {"m", time.Minute}, {"h", time.Hour}, {"d", 24 * time.Hour}, {"", time.Second}}

func parseDuration(value string) (_ time.Duration, ok bool) {
	parts := duration.FindStringSubmatch(strings.ToLower(value))
	for _, unit := range units {
		if parts != nil && strings.HasPrefix(parts[2], unit.prefix) {
			count, err := strconv.ParseInt(parts[1], 10, 64)
			return time.Duration(count) * unit.length, err == nil && count <= int64(math.MaxInt64/unit.length)
		}
	}
	return 0, false
}

func isDuration(value string) error {
	_, ok := parseDuration(value)
	return expect(ok, "a duration such as 600s")
}

func isPositiveDuration(value string) error {
	length, ok := parseDuration(value)
	return expect(ok && length >= time.Millisecond, "a duration above zero, such as 600s")
}

var sizeWithUnit = regexp.MustCompile(`^(\d+)\s*(?:([kmgt])i?)?(?:b|bytes)?$`)

// parseSize counts in powers of 1,024, as Hive and Hadoop do.
func parseSize(value string) (_ int, ok bool) {
	parts := sizeWithUnit.FindStringSubmatch(strings.ToLower(value))
	if parts == nil {
		return 0, false
	}
	shift := 10 * strings.Index(" kmgt", parts[2])
	count, err := strconv.Atoi(parts[1])
	return count << shift, err == nil && count <= math.MaxInt>>shift
}

func isPositiveSize(value string) error {
	size, ok := parseSize(value)
	return expect(ok && size > 0, "a size above zero, such as 100MB")
}

func isFraction(value string) error {
	number, err := strconv.ParseFloat(value, 64)
	return expect(err == nil && 0 <= number && number <= 1, "a number from 0 to 1")
}

var eventFormats = regexp.MustCompile(`(^|\.)(Gzip)?(Extended)?JSONMessage(Encoder|Factory)$`)

func isEventFormat(value string) error {
	return expect(eventFormats.MatchString(value), "the name of Hive's class JSONMessageEncoder, JSONMessageFactory or GzipJSONMessageEncoder")
}

func isRegexp(value string) error {
	_, err := regexp.Compile(value)
	return err
}

func isPositiveNumber(value string) error {
	number, err := strconv.ParseInt(value, 10, 32)
	return expect(err == nil && number > 0, "a whole number above zero")
}

func isCount(value string) error {
	_, err := strconv.ParseUint(value, 10, 31)
	return expect(err == nil, "a whole number")
}

func isInteger(value string) error {
	_, err := strconv.ParseInt(value, 10, 32)
	return expect(err == nil, "a whole number")
}
