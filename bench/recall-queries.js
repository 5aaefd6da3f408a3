// Model-labelled queries for ../shared/data/team-work: what somebody who half remembers a session might type, and the
// last eight characters of each id that would satisfy them. Ranking is tuned on `tuning`, and never on `aside`.
const parse = (table) =>
  table
    .trim()
    .split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()))
    .map(([kind, query, ids]) => ({ kind, words: query.split(" "), ids: ids.split(" ") }));

export const tuning = parse(`
exact | homebrew tap | a99ec2b1
exact | throughput progress | c6d33f96
exact | trailing slash | af97d303
exact | goreleaser snapshot | ae804ce0
exact | force-with-lease | 91a74a0a
exact | sha256 translation | 3b6837b6
exact | snake_case json | 34b2a6a6
exact | tutorial demo | 476f3b44
exact | slack notification | 5f72d4a0
exact | remote helper scheme | 55f45833
remembered | renaming go module | b5256718
remembered | installing instruction readme | e04c8177
remembered | pruning losing data tests | 82ac2c27
remembered | decimals rewritten commit message | 06759e91
remembered | restructuring cli help | 392e38b2
remembered | rebasing conflicts auth redirect | 644c73bf
remembered | shortening changelogs | b3006beb
remembered | ssh transports feasible | 379ffab6
remembered | simplifying repo slop | 10479358
remembered | animated gif uploads | 5f4386ba
question | where did we set a user agent on our requests? | 2634effa
question | why was the push with 50k refs rejected | 3e380099
question | when did I stop source and target being the same repo | 60f7369d af97d303
question | how did we deal with github timing out on big pushes? | 976d3f4a
question | which session designed the replicate command | 21a38051
question | what was wrong with creating refs without a pack | defb3fa2
question | did we ever try syncing the linux kernel as a smoke test | 15400b87 1b76c01b
question | why does all-refs end up materializing the push | 32c9eb65
question | how do I point origin at the renamed repository? | 0b371f60
question | when did we move over to go-git v6 | 7dd367a8
typo | homebrwe release | a99ec2b1
typo | througput indicator | c6d33f96
typo | gorelaeser version | ae804ce0
typo | mirror pipline review | 485f9a72
typo | tutoral scenario | 476f3b44
typo | corba build | 785eb263
typo | credentail prompt anonymous | b1dda745
typo | atomicty faq | 89eb8f99
typo | instalation readme | e04c8177
typo | feasability ssh | 379ffab6
wrong | homebrew chocolatey release | a99ec2b1
wrong | progress speedometer throughput | c6d33f96
wrong | trailing slash evasion | af97d303
wrong | discord failure notification workflow | 5f72d4a0
wrong | prune coverage deletion disaster | 82ac2c27
wrong | browser agent string version | 2634effa
wrong | misleading hint sync instead | e290332e
wrong | github actions lint jenkins | 34b2a6a6
wrong | bump go-billy beta | 0feb7b6b
wrong | wasm protocol port rust | 4d9d5603
hash | cd8b183 | 0248533a
hash | 411c469 | 3b6837b6
hash | d4cca23 | 60f7369d
hash | ee03e70 | b889f0bc
hash | 8134d32 | 392e38b2
hash | 322747c | 91a74a0a
hash | 2477551 | b1dda745
hash | 57380c79 | 06759e91
hash | bfc5a85 | 976d3f4a
hash | 71d6275 | 4d9d5603
`);

export const aside = parse(`
exact | http 500 logging | b889f0bc
exact | unsupported protocol scheme | 55f45833
exact | pkt-line hash | ce44d5f9
exact | cobra build | 785eb263
exact | mirror pipeline | 485f9a72
exact | rewrite memo | 0248533a 7dd367a8
exact | binary name usage | 7851ffba
exact | selfImposedBudget ratchet | 451e3a4e
exact | 408 timeout | 976d3f4a
exact | faq atomic | 89eb8f99
remembered | silenced linters best practice | 0c159f0a
remembered | debugging server errors artifacts remote | b889f0bc
remembered | handles every ref not only branches | d062af82
remembered | updating golang versions brew | a99ec2b1
remembered | looping over review claims verifying | b101bbf5
remembered | bisecting checkpoints planners | b34bd9e3
remembered | upgraded alpha docker ssh tests | 539231ba
remembered | first releases changelog | 21d78b4e
remembered | moving usage docs out of readme | 74c317b3
remembered | renamed package rebased ci failing | a92e9c94
question | could we convert to sha256 while pushing? | 3b6837b6
question | where did I add a live display of transfer speed | c6d33f96
question | what did we decide about json field naming in go | 34b2a6a6
question | why couldn't it list the target's refs after the rewrite? | ce44d5f9
question | is prune tested well enough that we won't lose data | 82ac2c27
question | when did we start asking the credential helper only after a 401 | b1dda745 644c73bf
question | how did the force flag get split up | 91a74a0a
question | which one was about numbers in commit messages being changed | 06759e91
question | where did I put a picture at the top of the readme? | 5f4386ba
question | can git-sync go through a remote helper | 55f45833
typo | unsuported scheme | 55f45833
typo | decimel numbers | 06759e91
typo | trailng slash | af97d303
typo | restrcuture help | 392e38b2
typo | materialised all-refs | 32c9eb65
typo | slack notifcation | 5f72d4a0
typo | condence changelog | b3006beb
typo | smoke test linxu | 15400b87 1b76c01b
typo | simplfy goal | 10479358
typo | user agnet | 2634effa
wrong | goreleaser config inspection | ae804ce0
wrong | too many ref updates overflow | 3e380099
wrong | demo walkthrough tutorial video | 476f3b44
wrong | empty pack ref create crash | defb3fa2
wrong | readme setup instructions section | e04c8177
wrong | source target identical repository tests | 60f7369d
wrong | merge conflict rebase master | 644c73bf
wrong | staged changes audit | 0b805a6d 1d857597
wrong | replicate relay-only clone | 21a38051
wrong | ssh feasibility study | 379ffab6
hash | a9b1834 | 1b76c01b
hash | cc2de54 | 34b2a6a6
hash | 633c57e | c6d33f96
hash | 64421e4 | d062af82
hash | 8adeada | 30a82fdf
hash | a3a96da | 32c9eb65
hash | be01de1d | 644c73bf
hash | 88a1ebf | 3e380099
hash | 4e9ecda | a9852d56
hash | ebfc0d9 | 379ffab6
`);
