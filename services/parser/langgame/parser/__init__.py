"""The parser service: what do these words literally mean?"""
