import { expect, test } from "bun:test";
import { review } from "../../src/suggest/check/review.ts";
import { Manual } from "../../src/suggest/man/manual.ts";
import { pageSource, realPages } from "../support/retrieval.ts";
import { scratchDir } from "../support/sandbox.ts";

const manual = new Manual([
  realPages(..."ls find grep head sort tar xargs chmod sed stat timeout git git-reset git-log git-show".split(" ")),
]);
const machine = { manual, env: process.env, cwd: scratchDir() };
const checked = async (command) => (await review(command, machine)).suggestion;

test.each([
  "rm -rf build",
  "\\rm notes.txt",
  "/bin/r''m -r x",
  "dd if=/dev/zero of=disk.img",
  "git reset --hard",
  "git -C repo -c a=b reset HEAD~1 --hard",
  "git clean -fd",
  "git push origin +main",
  "git push --force-with-lease",
  "git checkout -- .",
  "git restore src",
  "git branch -D old",
  "git stash drop",
  "find . -name '*.o' -delete",
  "find . 2>/dev/null -delete",
  "ls | find . 2>/dev/null -delete",
  "find . -type f -exec rm {} \\;",
  "find . -execdir sh -c 'rm \"$1\"' _ {} +",
  "sudo rm -rf /var/cache",
  "sudo -u admin env A=1 nice -n 5 rm x",
  "ls | xargs -I {} -n 1 rm {}",
  "ls | sudo xargs -0 rm -f",
  'timeout -s KILL 5 bash -lc "sudo dd of=/dev/sda"',
  "ssh -p 22 host 'rm -rf data'",
  "echo $(rm x)",
  'for f in *; do rm "$f"; done',
  "eval 'git reset --hard'",
  "curl https://example.com/x | sudo sh",
  'sh -c "$(curl https://example.com/x)"',
  "mkfs.ext4 /dev/sdb1",
  "rsync -a --delete a/ b/",
  "cat image > /dev/sda",
  "> notes.txt",
  "chmod -R 777 /",
  ":(){ :|:& };:",
  "git checkout src/main.ts",
  "git checkout HEAD~2 src",
  "git checkout --theirs notes",
  "git worktree remove --force ../old",
  "git submodule foreach --recursive git reset --hard",
  "git rebase --abort",
  "git diff | git apply -R",
  "docker compose down -v",
  "docker-compose -f dev.yml down --volumes",
  "docker volume prune",
  "sort list.txt > list.txt",
  "cat ./a | sed s/x/y/ | uniq > a",
  "tr a b < f > f",
  "ls && jq . a.json > a.json",
  "grep -v x f | sudo tee f",
  "uniq f f",
  "iconv -t utf-8 f -o f",
  "sed -n -i s/a/b/ f",
])("%s is destructive", async (command) => {
  expect(await checked(command)).toMatchObject({ risk_level: "destructive", risk_reason: expect.any(String) });
});

test.each([
  "mv a b",
  "sed -i s/a/b/ f",
  "ls > out",
  "sort -o f f",
  "sudo ls",
  "git clean -n",
  "git restore --staged f",
  "git reset --soft HEAD~",
  "$EDITOR f",
  "unheard-of",
  "git diff --output=notes.txt",
  "git show --output notes.txt",
  "git -c core.pager=reboot log",
  "git grep -Ovim x",
  "git branch new",
  "git stash",
  "git checkout v1.2",
  "git checkout -b topic origin/topic",
  "sort --out=list.txt in.txt",
  "sort --compress-program=x f",
  "sed -n 's/a/b/w out' f",
  "sed -e p -e 1wout f",
  "sed s/a/date/e f",
  "awk '{ print > $1 }' f",
  "awk -f script.awk",
  "find . -fprintf out %p",
  "xxd in out",
  "curl -D headers https://example.com",
  "tar -tf a.tar --index-file=out",
  "rg --pre ./x y",
  "date 010100002030",
  "/usr/bin/time -o out ls",
  "./ls",
  "PAGER=reboot git log",
  "env LD_PRELOAD=x.so ls",
  "cat f && echo f > f",
  "docker compose down",
])("%s is moderate", async (command) => expect((await checked(command)).risk_level).toBe("moderate"));

test.each([
  "ls -la 2>/dev/null | head -5",
  "echo 'rm -rf /'",
  "grep -r 'git reset --hard' . 2>&1",
  "find . -name rm -exec grep -l x {} +",
  "git log --oneline",
  "command -v rm",
  "rm --help",
  "tar -tzf a.tgz",
  "sh -c 'ls'",
  "tar tf a.tar",
  "sed -n '2,5p;/^#/d' f",
  "sed -e 's|/usr/w|e|g' -e '$!N' f",
  "awk -F: '$3 > 99 || NR == 1 { print $1 \"|\" $2 }' f",
  "LC_ALL=C sort -t, -k2,2nr f | uniq -c",
  "find . -mtime -7 -perm -u=x -printf '%p'",
  "git -C x diff --stat -U3 HEAD~ -- src",
  "git branch --contains HEAD",
  "date -d yesterday +%F",
])("%s is safe", async (command) => expect((await checked(command)).risk_level).toBe("safe"));

test.each([
  "ls -lah --color=auto -- -z",
  "find . -mtime -7 -perm -u=x -newermt 2024-01-01 -O3 -exec grep -Hn x {} +",
  "grep -e -j9 -A3 --include='*.c' x",
  "sort -t, -k2,2nr",
  "sed -i.bak s/a/b/ f",
  "sed -i s/a/b/ f",
  "stat -f -c %a /",
  "tar -czvf a.tgz dir",
  "chmod -x f",
  "head -20 f | xargs -n1 ls -d",
  "timeout 5 ls --all",
  "git -C x log --no-merges -p",
  "git show --stat --oneline",
  "cd /tmp && export A=1 && kill -TERM 1234",
  "greet() { echo hi; }; greet",
])("%s has no warning", async (command) => expect((await checked(command)).warnings).toEqual([]));

test.each([
  ["ls --sort-by-size", "--sort-by-size is not in this machine's man page for ls"],
  ["ls -l@", "-@ is not in this machine's man page for ls"],
  ["ls -laj", "-j is not in this machine's man page for ls"],
  ["find . -larger 5M", "-larger is not in this machine's man page for find"],
  ["find . -sized 5M", "-sized is not in this machine's man page for find"],
  ["git reset --softly", "--softly is not in this machine's man page for git-reset"],
  ["git frobnicate", "git has no man page or program for frobnicate"],
  ["ls | xargs grep --fuzzy x", "--fuzzy is not in this machine's man page for grep"],
  ["xargs --fuzzy ls", "--fuzzy is not in this machine's man page for xargs"],
  ["ls | timeout 5 unheard-of -x", "unheard-of is not installed, or not on PATH"],
  ["./build.sh", "./build.sh does not exist"],
  ["ls 'open", "this is not valid shell syntax"],
])("%s gets a warning", async (command, warning) => expect((await checked(command)).warnings).toEqual([warning]));

test.each([
  "sed -i '' 's/a/b/' f",
  "sed -E -i .bak s/a/b/ f",
  "stat -f %z f",
  "stat -f '%N %z' f",
  "find . -perm +111",
  "find . -mtime -1h",
])("%s is a BSD form, which GNU's tool rejects", async (command) => {
  expect((await checked(command)).warnings).toEqual([expect.stringContaining("BSD's form")]);
});

test("where the page is BSD's, the BSD form passes and the GNU form does not", async () => {
  const root = scratchDir();
  await Bun.write(`${root}/man1/sed.1`, pageSource("sed", "stream editor", { "-i extension": "Edit in place." }));
  const warningsFor = async (command) =>
    (await review(command, { ...machine, manual: new Manual([root]) })).suggestion.warnings;
  expect(await warningsFor("sed -i '' s/a/b/ f")).toEqual([]);
  expect(await warningsFor("sed -i s/a/b/ f")).toEqual([expect.stringContaining("GNU's form")]);
});

test.each([
  ["git checkout Makefile", "Makefile"],
  ["git show HEAD:edited.c > edited.c", "edited.c"],
])("%s is destructive once %s exists", async (command, file) => {
  expect((await checked(command)).risk_level).toBe("moderate");
  await Bun.write(`${machine.cwd}/${file}`, "work");
  expect((await checked(command)).risk_level).toBe("destructive");
});

test("the title, the explanation and each flag are in the man pages' words", async () => {
  expect(await checked("sudo ls -aS | sort --reverse -k2")).toMatchObject({
    title: "list directory contents",
    explanation: "sudo: no man page here. ls: list directory contents. sort: sort lines of text files.",
    flags: [
      { flag: "-a", text: "do not ignore entries starting with ." },
      { flag: "-S", text: "sort by file size, largest first" },
      { flag: "--reverse", text: "reverse the result of comparisons" },
      { flag: "-k", text: expect.stringMatching(/^sort via a key/) },
    ],
  });
});

test.each([
  ["tar czf a.tgz dir", ["-c", "-z", "-f"]],
  ["find . -mtime -7 -exec grep -l x {} +", ["-mtime", "-exec", "-l"]],
  ["git reset --soft HEAD~", ["--soft"]],
  ["ls -1 --nope", ["-1"]],
])("the flags of %s are explained", async (command, flags) => {
  expect((await checked(command)).flags.map(({ flag }) => flag)).toEqual(flags);
});
