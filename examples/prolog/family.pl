% Who descends from whom.
parent(oak, elm).
parent(elm, ash).
parent(elm, fir).

ancestor(Old, Young) :- parent(Old, Young).
ancestor(Old, Young) :- parent(Old, Child), ancestor(Child, Young).

childless(Tree) :- parent(_, Tree), not(parent(Tree, _)).

children(Tree, Count) :- findall(Child, parent(Tree, Child), All), length(All, Length), Count is Length.

first(Tree, Child) :- parent(Tree, Child), !.
