# Bash completion for ssjoin-cl.
# shellcheck shell=bash

_ssjoin_cl() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local words head=
    # Bash makes three words of --option=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    case $previous in
    --measure) words='jaccard cosine dice containment overlap covers tfidf levenshtein osa indel' ;;
    --tokens) words='qgrams words ints pg_trgm py_stringmatching' ;;
    --keep)
        words='case accents punctuation'
        head=${current%"${current##*,}"}
        ;;
    --fold) words='names' ;;
    --format) words='lines csv tsv jsonl' ;;
    --output-format) words='csv tsv jsonl' ;;
    --encoding | --right-encoding) words='utf-8 utf-16le utf-16be windows-1252 latin1 shift_jis gb18030' ;;
    --na) words='NA NULL' ;;
    --delimiter) words='tab' ;;
    -d | --device) words='all' ;;
    -t | --threshold | -q | --qgram | --shingle | --top | --shard | --max-memory | \
        --max-device-memory | --column | --block | --id | --show | --right-column | \
        --right-block | --right-id | --max-edits | --require | --right-require)
        words=
        ;;
    *)
        if [[ $current != -* ]]; then
            COMPREPLY=() # file names, by the default below
            return
        fi
        words='--threshold --measure --tokens --qgram --shingle --multiset --keep --fold --column
            --block --id --right-column --right-block --right-id --format --delimiter --no-header
            --no-quotes --na --encoding --link --top --one-to-one --all-left --clusters --dedup
            --unmatched --histogram --export-sets --count --output --output-format --text --show
            --origin --unsorted --stats --quiet --device --max-memory --max-device-memory --shard
            --max-edits --require --right-require --block-any
            --right-encoding --backslash-quotes --allow-missing-columns --force
            --save-index --index --add-to-index --index-info
            --portable --list-devices --self-test --help --version'
        ;;
    esac
    compopt +o default 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -P "$head" -W "$words" -- "${current#"$head"}")
}

complete -o default -F _ssjoin_cl ssjoin-cl
