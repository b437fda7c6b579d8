"""Words that programmers and manuals use for one thing. English only, and about no particular library."""

from functools import cache

from forage.passages.words import root

_GROUPS = """
delete remove drop erase discard purge
clear reset empty flush
create make new construct build
add insert append attach
get retrieve fetch obtain return
read load
find search lookup locate look_up
change modify alter update edit
replace substitute overwrite override
customize custom override change
set specify assign configure
stop terminate kill abort cancel interrupt
cancel revoke undo
close disconnect terminate shutdown shut_down
quit exit
start launch begin spawn
run execute invoke call
restart replace recycle reload
enable activate turn_on switch_on
disable deactivate turn_off switch_off suppress
prevent avoid stop disallow forbid
allow permit let may
deny reject refuse forbid block
ignore skip omit exclude
hide hidden conceal invisible
show display print list
check test verify validate
wait block sleep
pause suspend
resume continue
retry again repeat
limit maximum max restrict cap throttle
minimum min smallest least
maximum max largest most
many number count
size length large big
sort order
filter select subset
group aggregate
merge combine join concatenate
split separate divide
separator delimiter separated
convert cast transform coerce
parse decode deserialize
serialize encode dump
copy clone duplicate
duplicate unique distinct twice
move rename relocate
save store persist write
keep retain preserve store
send post submit emit dispatch
receive accept get
trim strip
truncate trunc shorten cut round
compress zip gzip compression
compare diff difference
equal same identical
iterate loop traverse walk
import include require load
error exception failure fail
raise throw
catch handle except
warning warn
log logging record
debug trace verbose
folder directory dir
file path filename
url uri address link
argument parameter arg param
option setting flag parameter
configuration config settings conf
environment env
variable var
function method func routine
callback handler hook listener
property attribute field
column field
row record tuple
item element entry member
list array sequence vector
dictionary dict map mapping hash
string str text
character char
integer int number
number numeric float
boolean bool
null none nil missing
blank empty
object instance
identifier id key
type kind class
database db
query statement
table relation
transaction atomic
permission privilege access rights
authentication auth login log_in sign_in authenticate
authorization permission
password credential secret passphrase
user account role
admin administrator superuser root
encrypt cipher
ssl tls https
certificate cert
server host
connection session connect
response reply
message msg
timeout deadline time_limit expire
expire expiration ttl lifetime
delay wait backoff interval
duration elapsed time
slow duration performance
fast quick speed performance
date time timestamp datetime
schedule periodic cron every
parallel concurrent simultaneous
asynchronous async background
synchronous sync blocking
lock mutex
task job
subprocess child process
memory ram heap
disk storage
temporary temp tmp
cache memoize
initialize init setup set_up initialization
cleanup clean_up teardown finalize
finish complete done end
before pre prior
after post
previous last earlier
first initial
default fallback
required mandatory
automatic auto
recursive nested
regex regexp regular_expression pattern
wildcard glob pattern
case_insensitive ignore_case
uppercase upper
lowercase lower
image picture
color colour
mouse cursor pointer
keyboard key
screen monitor display
position location offset
plugin extension addon
package module library
dependency requirement
repository repo
documentation docs
mock fake stub patch
application app program
command cmd
output stdout
input stdin
information info details
statistics stats metrics
compute calculate
average mean avg
sum total
random shuffle
watch monitor observe
redirect forward
route endpoint
page pagination paginate
reference refer link
"""


@cache
def _table() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for line in _GROUPS.strip().split("\n"):
        group = [word.replace("_", " ") for word in line.split()]
        for word in group:
            known = table.setdefault(root(word), [])
            known += [other for other in group if other != word and other not in known]
    return table


def related(word: str) -> list[str]:
    return _table().get(root(word), [])
