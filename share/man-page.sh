#!/bin/sh
# man-page.sh PROGRAM OUTPUT VERSION: makes a manual page of the --help of a program and of all
# its commands.
set -eu
program=$1
output=$2
version=$3

commands_in() {
    "$program" "$@" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

all_help() {
    "$program" "$@" --help
    for command in $(commands_in "$@"); do
        all_help "$@" "$command"
    done
}

all_help | sed 's/\\/\\e/g; s/-/\\-/g' | awk -v name="$(basename "$program")" -v version="$version" '
    /^Usage: / && NR == 1 {
        usage = substr($0, 8)
        getline; getline
        summary = $0
        sub(/, from .*|\.$/, "", summary)
        print ".TH " toupper(name) " 1 \"\" \"jitwick " version "\"\n.SH NAME"
        print name " \\- " tolower(substr(summary, 1, 1)) substr(summary, 2)
        print ".SH SYNOPSIS\n.B " usage "\n.SH DESCRIPTION"
    }
    /^Usage: / {
        title = substr($0, 16)
        sub(/ [^a-z].*/, "", title)
        print ".SH " toupper(title) "\n.B " substr($0, 8)
        next
    }
    /^$/ { print ".PP"; next }
    /^[A-Z][a-z]*:$/ { print ".SS " substr($0, 1, length($0) - 1); next }
    /^  / {
        sub(/^ +/, "")
        if (match($0, /  +/))
            print ".TP\n.B " substr($0, 1, RSTART - 1) "\n\\&" substr($0, RSTART + RLENGTH)
        else
            print ".br\n.B " $0
        next
    }
    { print "\\&" $0 }
' >"$output"
