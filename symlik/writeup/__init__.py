"""Notation, prose, documents and figures. Nothing here does mathematics: it prints what the records hold.

notation/     an Expr as LaTeX                      page.py       composing a document
document.py   the frozen blocks                     phrases/      models, conditions and numbers in words
figures/      plots of likelihoods and decisions    authored.py   the author's Markdown
formats/      LaTeX, Markdown, terminal text, JSON  tex/          measuring, breaking and spelling out LaTeX formulas
"""
